# No task is held or sent.
resources:
  projects.locations.queues:
    id: '[-a-zA-Z0-9]{1,100}'
    optional-mask: true
    update-creates: true
    reuse-after: 72h
    defaults:
      state: RUNNING
      rateLimits: {maxDispatchesPerSecond: 500, maxBurstSize: 100, maxConcurrentDispatches: 1000}
      retryConfig: {maxAttempts: 100, minBackoff: 0.1s, maxBackoff: 3600s, maxDoublings: 16}
    ranges:
      rateLimits.maxDispatchesPerSecond: {min: 0, max: 500}
      rateLimits.maxConcurrentDispatches: {min: 0, max: 5000}
      retryConfig.maxAttempts: {min: -1}
      stackdriverLoggingConfig.samplingRatio: {min: 0, max: 1}
    verbs:
      pause: {state: PAUSED}
      resume: {state: RUNNING}
      purge: {purgeTime: "{now}"}
