// Opens reports of every kind in Chromium and in Firefox, as their readers would. One process runs
// all the files, so that each browser starts once.

import "./charts.js";
import "./maps.js";
import "./pages.js";
import "./tables.js";
