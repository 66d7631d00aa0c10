version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - funlen
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    depguard:
      # Imports run one way: cmd, router, httpd, cell, raftfsm, geoindex, configs.
      rules:
        router:
          files: ["${base-path}/router/**"]
          deny:
            - { pkg: tiffin/cmd, desc: imports run down from cmd }
            - { pkg: tiffin/cell, desc: the router reaches cells over HTTP }
            - { pkg: go.etcd.io/bbolt, desc: the router keeps no state }
        httpd:
          files: ["${base-path}/httpd/**"]
          deny:
            - { pkg: tiffin/cmd, desc: imports run down from cmd }
            - { pkg: tiffin/router, desc: imports run down from router }
            - { pkg: go.etcd.io/bbolt, desc: httpd reads through the cell }
        cell:
          files: ["${base-path}/cell/**"]
          deny:
            - { pkg: tiffin/cmd, desc: imports run down from cmd }
            - { pkg: tiffin/router, desc: imports run down from router }
            - { pkg: tiffin/httpd, desc: imports run down from httpd }
            - { pkg: github.com/valyala/fasthttp, desc: handlers belong in httpd }
        raftfsm:
          files: ["${base-path}/raftfsm/**"]
          deny:
            - { pkg: tiffin/cmd, desc: imports run down from cmd }
            - { pkg: tiffin/router, desc: imports run down from router }
            - { pkg: tiffin/httpd, desc: imports run down from httpd }
            - { pkg: tiffin/cell, desc: imports run down from cell }
        determinism:
          files: ["${base-path}/raftfsm/**", "!$test"]
          deny:
            - { pkg: tiffin/configs, desc: an apply never reads local config }
            - { pkg: net, desc: an apply never uses the network }
            - { pkg: math/rand, desc: an apply is deterministic }
            - { pkg: crypto/rand, desc: an apply is deterministic }
        geoindex:
          files: ["${base-path}/geoindex/**", "${base-path}/configs/**"]
          deny:
            - { pkg: tiffin/cmd, desc: imports run down from cmd }
            - { pkg: tiffin/router, desc: imports run down from router }
            - { pkg: tiffin/httpd, desc: imports run down from httpd }
            - { pkg: tiffin/cell, desc: imports run down from cell }
            - { pkg: tiffin/raftfsm, desc: imports run down from raftfsm }
        configs:
          files: ["${base-path}/configs/**"]
          deny:
            - { pkg: tiffin/geoindex, desc: imports run down from geoindex }
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until)$
          msg: the state machine takes its time from the log
    funlen:
      lines: 70
      statements: -1
    gocognit:
      min-complexity: 25
    misspell:
      locale: UK
      mode: restricted
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - { linters: [forbidigo], path-except: ^raftfsm/ }
      # Tables of cases are long without being hard to read.
      - { linters: [funlen], path: _test\.go$ }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tiffin]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
