# Global secrets. api/secretmanager has the hooks.
by-number: true
resources:
  projects.secrets:
    id: '[-\w]{1,255}'
    missing: Secret [{name}] not found.
    taken: Secret [{name}] already exists.
    ranges:
      versionDestroyTtl: {min: 24h, max: 24000h}
  projects.secrets.versions:
    numbered: true
    missing: Secret Version [{name}] not found.
    defaults: {state: ENABLED}
