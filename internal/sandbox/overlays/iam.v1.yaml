# Workload identity pools. api/iam has their hooks, and the rest of the API.
package: google.iam.v1
by-number: true
locations: [global]
bad-location: The location of a workload identity pool must be global.
resources:
  projects.locations.workloadIdentityPools: &pool
    id: "[-a-z0-9]{4,32}"
    missing: Requested entity was not found.
    taken: Requested entity already exists
    defaults: {state: ACTIVE}
    ranges:
      displayName: {max: 32}
      description: {max: 256}
  projects.locations.workloadIdentityPools.providers: *pool
