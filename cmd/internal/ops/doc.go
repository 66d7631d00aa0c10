// Package ops holds no code. The packages under it do the work of the commands that an operator runs:
//
//   - archive moves old orders out of a city into a file, and reads such files.
//   - client calls Tiffin's API. The other packages here use it, and so do the tools in lab.
//   - deploy writes the configuration, keys and certificates of a city's hosts and the routers.
//   - importer loads restaurants and menus from CSV, JSON and GeoJSON files.
//   - members shows a cell's status, adds and removes its nodes, and moves its leadership.
//   - newfile writes a file that appears whole or not at all, for backups and archives.
//   - orderreport prints one order's timeline and money, for support.
//   - reconcile compares a city's books with the payment provider's, and catches up after a restore.
//   - verify checks a running city, a node's files, a backup or an archive for damage.
package ops
