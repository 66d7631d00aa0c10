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
    - lll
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
        schemas:
          files: ["$all", "!${base-path}/router/openapi/generate/**"]
          deny:
            - { pkg: github.com/invopop/jsonschema, desc: only the OpenAPI file's generator needs it }
        ops:
          files: ["${base-path}/cmd/internal/ops/**"]
          deny:
            - { pkg: tiffin/cmd/internal/lab, desc: "lab may use an operator's tools, and not the reverse" }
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
        cell-parts:
          files: ["${base-path}/cell/*/**"]
          deny:
            - { pkg: tiffin/cell$, desc: a part knows nothing of the node that wires it }
        # Dispatch, payments and the relay reach the log through an interface that each declares.
        cell-business:
          files: ["${base-path}/cell/{browse,dispatch,marketplace,payments,relay,roads,search,surge,survey}/**", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/raft, desc: the business knows nothing of consensus }
            - { pkg: tiffin/cell/consensus, desc: the business knows nothing of consensus }
            - { pkg: tiffin/cell/peer, desc: the business knows nothing of consensus }
        cell-consensus:
          files: ["${base-path}/cell/{clock,consensus,disk,election,membership,peer,refill,snapshots,wire}/**", "!$test"]
          deny:
            - { pkg: tiffin/raftfsm/order, desc: consensus knows nothing of the business }
            - { pkg: tiffin/raftfsm/command, desc: consensus knows nothing of the business }
        raftfsm:
          files: ["${base-path}/raftfsm/**"]
          deny:
            - { pkg: tiffin/cmd, desc: imports run down from cmd }
            - { pkg: tiffin/router, desc: imports run down from router }
            - { pkg: tiffin/httpd, desc: imports run down from httpd }
            - { pkg: tiffin/cell, desc: imports run down from cell }
        # Inside raftfsm they run on: the FSM, command, state, and then the pure rules and the store side by side.
        command:
          files: ["${base-path}/raftfsm/command/**", "!$test"]
          deny:
            - { pkg: tiffin/raftfsm$, desc: imports run down from the FSM }
            - { pkg: tiffin/raftfsm/store, desc: a command reaches records through its transaction }
            - { pkg: github.com/hashicorp/raft, desc: only the FSM knows Raft }
        state:
          files: ["${base-path}/raftfsm/{state,audit}/**", "!$test"]
          deny:
            - { pkg: tiffin/raftfsm$, desc: imports run down from the FSM }
            - { pkg: tiffin/raftfsm/command, desc: the state knows nothing of commands }
            - { pkg: github.com/hashicorp/raft, desc: only the FSM knows Raft }
        pure-rules:
          files: ["${base-path}/raftfsm/{catalog,hours,ledger,logtime,money,order,refusal,rules}/**", "!$test"]
          deny:
            - { pkg: tiffin/raftfsm$, desc: imports run down from the FSM }
            - { pkg: tiffin/raftfsm/command, desc: the rules are pure }
            - { pkg: tiffin/raftfsm/state, desc: the rules are pure }
            - { pkg: tiffin/raftfsm/store, desc: the rules are pure }
        store:
          files: ["${base-path}/raftfsm/store/**", "!$test"]
          list-mode: lax
          allow: [tiffin/raftfsm/store]
          deny:
            - { pkg: tiffin/raftfsm, desc: the store knows nothing of what it keeps }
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
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${base-path}/cmd/internal/lab/lintrules/rules.go
          failOn: all
    lll:
      line-length: 140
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
      # A view embeds many subjects, and v.orders.live says which of them owns the field.
      - { linters: [staticcheck], text: QF1008, path: ^raftfsm/state/ }
      # Every apply returns an error, since they all implement one interface.
      - { linters: [unparam], text: \.apply - result, path: ^raftfsm/command/ }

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
