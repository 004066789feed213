// Every page's entry point.
import { showPreview } from "./charts.js";
import { startCopyButtons } from "./clipboard.js";
import { readJson } from "./dom.js";
import { startEmbed } from "./embed.js";
import { startExport } from "./export.js";
import { startLesson } from "./lesson.js";
import { whenNeeded } from "./need.js";
import { startOffline } from "./offline.js";
import { startPlayers } from "./player.js";
import { startProgress } from "./progress.js";
import { startShare } from "./share.js";
import { startTerms } from "./terms.js";
import { startThemeSwitch } from "./theme.js";

startThemeSwitch();
startTerms();
startCopyButtons();
startPlayers();
startProgress();
startShare();
startExport();
startOffline();
startEmbed();

const preview = readJson("chart-document");
// If BokehJS does not arrive, each chart's sentence and table still stand.
if (preview) whenNeeded(() => showPreview(preview).catch(() => {}));

const config = readJson("lesson-config");
if (config) startLesson(config);
