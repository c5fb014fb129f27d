package gcloud

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyNotFoundIsAbsence(t *testing.T) {
	for words, absent := range map[string]bool{
		"Could not fetch resource:\n - The resource 'projects/p/global/networks/n' was\nnot found": true,

		"NOT_FOUND: Unknown service account.":                                      true,
		"gs://logs not found: 404.":                                                true,
		"Cannot find service [api]":                                                true,
		"HTTPError 404: The Cloud SQL instance does not exist.":                    true,
		"The resource 'projects/p' was not found":                                  false,
		"PERMISSION_DENIED: Permission 'a.b.get' denied (or it may not exist).":    false,
		"Required 'compute.networks.get' permission for 'projects/p'":              false,
		"NOT_FOUND: Failed to impersonate [ci@p.iam.gserviceaccount.com].":         false,
		"You do not currently have an active account selected.":                    false,
		"The required property [project] is not currently set.":                    false,
		"Compute Engine API has not been used in project p before or is disabled.": false,
	} {
		err := WhyNotAbsent("WARNING: a plugin was not found\nERROR: (gcloud.a.describe) "+words, 1)
		assert.Equal(t, absent, err == nil, words)
	}
}
