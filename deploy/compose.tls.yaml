# Add this to compose.yaml to serve other machines, with TLS at the proxy.
services:
  proxy:
    environment:
      PROXY_CERTIFICATE: /run/secrets/certificate
    secrets: [certificate]
    ports: !override ["50051:50051"]

secrets:
  certificate: {file: ./certificate.pem}
