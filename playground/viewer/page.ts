// The page that `mazec show -o page.html` writes. Its data are blocks of JSON in the page itself.

import { make } from "./dom";
import type { Film, Search } from "./film";
import "./page.css";
import { Viewer } from "./viewer";

const read = (id: string): unknown => JSON.parse(document.getElementById(id)?.textContent ?? "");

const film = read("film") as Film;
const viewer = new Viewer();
document.body.append(make("main", {}, make("h1", {}, film.title), viewer.element));
viewer.listenTo(document.body);
viewer.show({ film, loadSearch: async (index) => read(`search-${index}`) as Search });
