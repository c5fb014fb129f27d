#!/bin/sh
# Makes what gcloud.tf declares. make judge runs it, in a sandbox.
set -eu
: "${SALMON_SANDBOX:?run this only in salmon sandbox}"
export CLOUDSDK_CORE_PROJECT=judge-project CLOUDSDK_CORE_DISABLE_PROMPTS=1
account=application@judge-project.iam.gserviceaccount.com

gcloud services enable sql-component.googleapis.com
gcloud iam service-accounts create application
printf not-a-secret | gcloud secrets create key --data-file=-
gcloud secrets add-iam-policy-binding key --role=roles/secretmanager.secretAccessor --member=serviceAccount:$account
gcloud sql instances create db --region=europe-west1 --database-version=MYSQL_8_0 --tier=db-f1-micro
gcloud run deploy app --region=europe-west1 --image=us-docker.pkg.dev/cloudrun/container/hello \
	--service-account=$account --set-env-vars=MODE=live --set-secrets=KEY=key:latest --set-cloudsql-instances=db
gcloud compute instances create cheap --zone=europe-west1-b --machine-type=e2-small --provisioning-model=SPOT \
	--no-address --no-service-account --no-scopes
gcloud container clusters create plain --location=europe-west1-b --num-nodes=1
