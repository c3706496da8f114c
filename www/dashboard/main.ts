import "../element/index.js";
import "./styles/shell.css";
import "./styles/dialogs.css";
import "./styles/overview.css";
import "./styles/timeline.css";
import "./styles/detail.css";
import { connect } from "../lib/index.js";
import { theme } from "../ui/theme.js";
import { App } from "./app.js";
import { loadSettings } from "./settings.js";

document.adoptedStyleSheets = theme.styleSheet ? [theme.styleSheet] : [];
document.body.replaceChildren(new App(connect(), await loadSettings()));
