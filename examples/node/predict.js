// Types a sentence over one Predict stream, and prints the bar after each key.
//   node predict.js "How are y" [HOST:PORT]
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const [sentence = "How are y", target = "127.0.0.1:50051"] = process.argv.slice(2);
const { FOREWORD_TOKEN: token, FOREWORD_TLS: tls = "", FOREWORD_TLS_CA: ca } = process.env;

const proto = fileURLToPath(new URL("../../protos/foreword/v1/predictor.proto", import.meta.url));
const api = grpc.loadPackageDefinition(loadSync(proto, { longs: Number, defaults: true }));
const credentials = ca || /^(1|t|true|y|yes|on)$/i.test(tls)
  ? grpc.credentials.createSsl(ca ? readFileSync(ca) : null)
  : grpc.credentials.createInsecure();
const client = new api.foreword.v1.PredictorService(target, credentials);

const metadata = new grpc.Metadata();
if (token) metadata.set("authorization", `Bearer ${token}`);

const keys = [...sentence]; // Code points, as the service counts them.
const textAt = (sequence) => keys.slice(Math.max(0, sequence - 512), sequence).join("");

const stream = client.Predict(metadata);
stream.on("data", ({ sequence, suggestions, error }) => {
  const bar = error ? error.message : suggestions.map(({ text }) => text).join(" | ");
  console.log(`${JSON.stringify(textAt(sequence))}  ${bar}`);
});
stream.on("error", (error) => {
  console.error(error.message);
  process.exitCode = 1;
});
stream.on("status", () => client.close());

for (let sequence = 1; sequence <= keys.length; sequence++) {
  stream.write({ text: textAt(sequence), sequence });
}
stream.end();
