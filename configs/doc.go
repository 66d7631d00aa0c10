// Package configs loads, checks and saves the TOML files that describe a city,
// a node and a router. The examples folder has a commented one of each.
//
// Loading starts from the defaults and refuses unknown keys. A relative path
// is resolved against the file that holds it. An error has one line for each
// problem, naming the file, the key and the cause, and never shows a secret.
package configs
