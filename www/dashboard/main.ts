import "../element/index.js";
import "./styles/shell.css";
import "./styles/dialogs.css";
import "./styles/overview.css";
import "./styles/timeline.css";
import "./styles/detail.css";
import "./styles/problems.css";
import "./styles/logs.css";
import { theme } from "../ui/theme.js";
import { App } from "./app.js";
import { BARE_PROXY, loadSite } from "./site.js";

document.adoptedStyleSheets = theme.styleSheet ? [theme.styleSheet] : [];
document.body.replaceChildren(new App((await loadSite()) ?? BARE_PROXY));
