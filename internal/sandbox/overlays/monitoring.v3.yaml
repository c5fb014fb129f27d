# Nothing is sent or verified. A channel's labels are not held to its type, and secrets in them are not masked.
keeps-zero: [enabled]
resources:
  projects.notificationChannels:
    server-ids: true
    labels: userLabels
    optional-mask: true
    required: [type]
    defaults:
      enabled: true
      creationRecord: {mutateTime: "{now}"}
      mutationRecords: [{mutateTime: "{now}"}]
    ranges:
      displayName: {max: 512}
      description: {max: 1024}
