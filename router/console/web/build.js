// Builds src and static into ../dist, which is committed so that building the binary needs only Go.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const dist = "../dist";
rmSync(dist, { recursive: true, force: true });
cpSync("static", dist, { recursive: true });

const { metafile } = await build({
  entryPoints: { app: "src/main.tsx" },
  outdir: dist,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome117", "firefox119", "safari17.4"],
  loader: { ".png": "empty" }, // Leaflet's own icons, of which none is used
  legalComments: "none",
  banner: { js: "// Generated from ../web. The libraries in it, and their terms, are in licences.txt." },
  metafile: true,
});

const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
);
const notices = [...libraries].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return [
    `== ${name} ${version} (${license})`,
    ...texts.map((file) => readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r", "").trim()),
  ].join("\n\n");
});
writeFileSync(`${dist}/licences.txt`, notices.join("\n\n\n") + "\n");
