version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        contract:
          files: ["**/nodes/gcp/internal/kind/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: salmon/nodes/gcp/internal, desc: "imports run one way: driver > kind, and kinds > keys > kind"}
        driver-and-keys:
          files: ["**/nodes/gcp/internal/driver/*.go", "**/nodes/gcp/internal/keys/*.go", "!$test"]
          list-mode: lax
          allow: [salmon/nodes/gcp/internal/kind$]
          deny:
            - {pkg: salmon/nodes/gcp/internal, desc: "imports run one way: driver > kind, and kinds > keys > kind"}
        kinds:
          files: ["**/nodes/gcp/internal/kinds/*/*.go", "!$test"]
          list-mode: lax
          allow: [salmon/nodes/gcp/internal/kind$, salmon/nodes/gcp/internal/keys$, salmon/nodes/gcp/internal/kinds$]
          deny:
            - {pkg: salmon/nodes/gcp/internal, desc: "kinds know the contract and the shared keys, and each other by name only"}
        nodes:
          files: ["**/nodes/**", "!**/kindtest/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: salmon/internal/sandbox, desc: "the sandbox and the nodes share nothing, so that one can judge the other"}
        sandbox-core:
          files: ["**/internal/sandbox/core/*.go", "**/internal/sandbox/rpc/*.go", "!$test"]
          list-mode: lax
          allow: [salmon/internal/sandbox/core]
          deny:
            - {pkg: salmon, desc: "imports run one way: gke, tpu > compute > iam > rpc > core"}
        sandbox-regular:
          files: ["**/internal/sandbox/regular/*.go", "!$test"]
          list-mode: lax
          allow: [salmon/internal/sandbox/core, salmon/internal/sandbox/rpc, salmon/internal/discovery$]
          deny:
            - {pkg: salmon, desc: "imports run one way: api > regular > rpc > core"}
        sandbox-iam:
          files: ["**/internal/sandbox/api/iam/*.go", "!$test"]
          list-mode: lax
          allow: [salmon/internal/sandbox/core, salmon/internal/sandbox/rpc, salmon/internal/sandbox/regular]
          deny:
            - {pkg: salmon, desc: "imports run one way: gke, tpu > compute > iam > rpc > core"}
        sandbox-apis:
          files: ["**/internal/sandbox/api/*/*.go", "**/internal/sandbox/api/compute/*/*.go", "!$test"]
          list-mode: lax
          allow: [salmon/internal/sandbox/core, salmon/internal/sandbox/rpc, salmon/internal/sandbox/regular, salmon/internal/sandbox/api/iam, salmon/internal/sandbox/api/compute]
          deny:
            - {pkg: salmon, desc: "imports run one way: gke, tpu > compute > iam > rpc > core"}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A test helper's parameters say what matters, even when every caller agrees.
      - path: _test\.go
        linters: [unparam]
      # The sandbox exports names for its own packages only, and most of them are Google's.
      # The same goes for the kinds' contract, where a name needs a comment only if it does not say all.
      - path: internal/sandbox/|nodes/gcp/internal/
        linters: [revive]
        text: should have comment

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
