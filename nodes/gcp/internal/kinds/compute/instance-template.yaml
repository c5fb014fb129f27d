kind: instance-template
doc: The template for a managed group's VMs. It has most of an instance's keys.
example: |
  - kind: instance-template
    name: web
    machine-type: e2-small
    image-family: debian-12
    image-project: debian-cloud
notes:
  - >-
    GCP cannot change a template, so each change creates a new version, NAME-vN. The current version is the highest one
    that the stack owns and that matches the recipe.
  - >-
    A key that is left out means its default. Neither a newer image in a family nor a change of extra-args creates a
    version.
  - down deletes every version, and prune deletes those that are neither current nor in use.
  - Its labels go to the VMs, and its region is that of its subnet.
  - >-
    import leaves out a template with metadata, since the values may be secret and the template would differ without
    them.
roles: [roles/compute.instanceAdmin.v1, roles/iam.serviceAccountUser]
go: true

api: compute.googleapis.com
command: compute instance-templates
path: projects/{project}/global/instanceTemplates/{name}
terraform: [google_compute_instance_template]

owner: description
delete: {guarded: true, data: false}

keys:
  description: {stock: true, change: fixed}
no-keys:
  instance-template-region: 'salmon manages only global templates: remove it'
  source-instance: 'salmon could not compare what it copies: declare the keys instead'
  service-proxy: 'it adds metadata and labels that would make salmon see another version: remove it'
  custom-cpu: declare a machine-type such as n2-custom-2-4096 instead
  custom-memory: declare a machine-type such as n2-custom-2-4096 instead
  custom-vm-type: declare a machine-type such as n2-custom-2-4096 instead
  custom-extensions: declare a machine-type such as n2-custom-2-4096 instead
outputs:
  name: {doc: The name of the current version., path: name}
  self-link: {doc: Its URL., path: selfLink}
unmanaged: [resourcePolicies, disks.1.initializeParams.diskSizeGb, disks.1.source]
reads: [scheduling]
