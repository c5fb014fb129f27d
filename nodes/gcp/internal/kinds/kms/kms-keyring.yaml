kind: kms-keyring
doc: A group of Cloud KMS keys.
title: Cloud KMS
example: |
  - kind: kms-keyring
    name: shop
notes:
  - It cannot carry an ownership mark, and is never deleted. To find one, import makes a call for each location.
roles: [roles/cloudkms.admin]

api: cloudkms.googleapis.com
command: kms keyrings
path: ['projects/{project}/locations/global/keyRings/{name}', 'projects/{project}/locations/{region}/keyRings/{name}']
name: {of: KMS name, regexp: '\w[-\w]{0,62}', advice: 'use at most 63 letters, digits, hyphens and underscores'}
list: {location-flag: --location, locations: kms locations, complete: true}
terraform: [google_kms_key_ring]

owner: anyone
prune: never
delete: {never: salmon never deletes a kms-keyring, keep: true}
iam: conditional

keys:
  location: {doc: 'A region, a multi-region or global; else the recipe''s region, or global.', stock: true}
outputs:
  name: {doc: Its full path., is: path}
