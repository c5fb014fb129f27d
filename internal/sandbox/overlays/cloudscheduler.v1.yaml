# No job runs. api/scheduler has the hooks.
resources:
  projects.locations.jobs:
    id: '[-\w]{1,500}'
    missing: Job not found.
    taken: Job {name} already exists.
    optional-mask: true
    defaults: {state: ENABLED, status.code: -1, timeZone: Etc/UTC}
    defaults-if-set:
      retryConfig: {maxRetryDuration: 0s, minBackoffDuration: 5s, maxBackoffDuration: 3600s, maxDoublings: 5}
      httpTarget: {httpMethod: POST}
    ranges:
      description: {max: 500}
      retryConfig.retryCount: {min: 0, max: 5}
    verbs:
      pause: {state: PAUSED}
      resume: {state: ENABLED}
