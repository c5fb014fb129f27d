# An account that one GitHub repository's workflows can act as, with no key.
#
#   salmon up --var repository=OWNER/NAME
#   salmon output workload-identity-provider/STACK-pool/github.name    for the workflow's login step
#   salmon output service-account/STACK-deployer.email                 likewise
stack: github # marks what this recipe owns
exact: true # a line that you delete takes effect
project: demo-project

vars:
  repository: <owner>/<name> # no repository has this name
  roles: [roles/viewer] # enough for check; salmon explain KIND names what up needs

nodes:
  - kind: service
    name: ${{ item }}.googleapis.com
    for-each: [cloudresourcemanager, iam, iamcredentials, sts]

  - kind: workload-identity-pool
    name: ${{ stack }}-pool

  - kind: workload-identity-provider
    name: github
    workload-identity-pool: ${{ stack }}-pool
    issuer-uri: https://token.actions.githubusercontent.com
    attribute-mapping:
      google.subject: assertion.sub
      attribute.repository: assertion.repository
    # All of GitHub has that issuer, so this is what keeps others out.
    attribute-condition: assertion.repository == '${{ vars.repository }}'

  - kind: service-account
    name: ${{ stack }}-deployer

  - kind: iam-binding
    service-account: ${{ stack }}-deployer
    role: roles/iam.workloadIdentityUser
    member: principalSet://iam.googleapis.com/projects/${{ project-number }}/locations/global/workloadIdentityPools/${{ stack }}-pool/attribute.repository/${{ vars.repository }}

  - kind: iam-binding
    for-each: ${{ vars.roles }}
    role: ${{ item }}
    member: serviceAccount:${{ stack }}-deployer
