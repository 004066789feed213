// Unpacks the build's own zip files, which are not compressed, ten times as fast as Python would.

const FILE_HEADER = 0x04034b50;
const HEADER_BYTES = 30;

/**
 * @param {import("pyodide").PyodideAPI} pyodide
 * @param {Uint8Array} zip
 * @param {string} folder is added to `sys.path`
 */
export function install({ FS, pyimport }, zip, folder) {
  unzip(FS, zip, folder);
  const { path } = pyimport("sys");
  if (!path.includes(folder)) path.append(folder);
}

/**
 * @param {import("pyodide").PyodideAPI["FS"]} FS
 * @param {Uint8Array} zip is not copied, and belongs to the file system from now on
 * @param {string} folder
 */
export function unzip(FS, zip, folder) {
  const view = new DataView(zip.buffer, zip.byteOffset, zip.byteLength);
  const [names, made] = [new TextDecoder(), new Set()];
  for (let at = 0; view.getUint32(at, true) === FILE_HEADER; ) {
    const nameEnd = at + HEADER_BYTES + view.getUint16(at + 26, true);
    const path = `${folder}/${names.decode(zip.subarray(at + HEADER_BYTES, nameEnd))}`;
    const start = nameEnd + view.getUint16(at + 28, true);
    at = start + view.getUint32(at + 18, true);

    const parent = path.slice(0, path.lastIndexOf("/"));
    if (!made.has(parent)) FS.mkdirTree(parent);
    made.add(parent);
    FS.writeFile(path, zip.subarray(start, at), /** @type {{}} */ ({ canOwn: true }));
  }
}
