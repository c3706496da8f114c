import "../element/index.js";
import "./styles/shell.css";
import "./styles/dialogs.css";
import "./styles/overview.css";
import "./styles/timeline.css";
import "./styles/detail.css";
import { theme } from "../element/theme.js";
import { connect } from "../lib/index.js";
import { App } from "./app.js";
import { loadSettings } from "./settings.js";

document.adoptedStyleSheets = theme.styleSheet ? [theme.styleSheet] : [];
document.body.replaceChildren(new App(connect(), await loadSettings()));
