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
        sandbox-core:
          files: ["**/internal/sandbox/core/*.go", "**/internal/sandbox/rpc/*.go", "!$test"]
          list-mode: lax
          allow: [salmon/internal/sandbox/core]
          deny:
            - {pkg: salmon, desc: "imports run one way: gke, tpu > compute > iam > rpc > core"}
        sandbox-iam:
          files: ["**/internal/sandbox/api/iam/*.go", "!$test"]
          list-mode: lax
          allow: [salmon/internal/sandbox/core, salmon/internal/sandbox/rpc]
          deny:
            - {pkg: salmon, desc: "imports run one way: gke, tpu > compute > iam > rpc > core"}
        sandbox-apis:
          files: ["**/internal/sandbox/api/*/*.go", "!$test"]
          list-mode: lax
          allow: [salmon/internal/sandbox/core, salmon/internal/sandbox/rpc, salmon/internal/sandbox/api/iam, salmon/internal/sandbox/api/compute]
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
      - path: internal/sandbox/
        linters: [revive]
        text: should have comment

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
