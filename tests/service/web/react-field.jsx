// A controlled input as an application would write it. Its state is shown beside it.

import { useState } from "react";
import { createRoot } from "react-dom/client";

function Composer() {
  const [text, setText] = useState("");
  return (
    <>
      <input id="message" size={80} value={text} onChange={(e) => setText(e.target.value)} />
      <foreword-bar for="message" />
      <output>{text}</output>
    </>
  );
}

createRoot(document.body.appendChild(document.createElement("main"))).render(<Composer />);
