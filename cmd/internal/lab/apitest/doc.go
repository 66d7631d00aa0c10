// Package apitest holds only tests. Each starts a city in this process, with a real cell
// on disk, its HTTP server, a router and the payment sandbox, and calls it as apps do.
//
// Requests and expected replies are JSON text rather than the api package's types, so
// that renaming a field fails a test.
package apitest
