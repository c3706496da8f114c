import { connect } from "kubetide";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";

/** From vite.config.ts. */
declare const CLUSTER_NAMES: string[];

createRoot(document.body.appendChild(document.createElement("div"))).render(
  <StrictMode>
    <App names={CLUSTER_NAMES} connect={connect} />
  </StrictMode>,
);
