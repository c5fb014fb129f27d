package kms_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func start(t *testing.T) apitest.Client {
	return apitest.New(t, "/cloudkms/v1/projects/demo/locations/global/", sandbox.Options{})
}

func TestRecordingsReplay(t *testing.T) {
	// In the recording a key goes on showing its primary version as enabled after that was destroyed.
	start(t).Replay(apitest.Recording{Name: "kms-key", Ignore: `^primary.state$`})
}

func TestAKeyShowsItsPrimaryVersion(t *testing.T) {
	const keys, symmetric = "keyRings/ring/cryptoKeys", `{"purpose":"ENCRYPT_DECRYPT"}`
	c := start(t)
	c.Refused("POST", keys+"?cryptoKeyId=key", symmetric, 404, "KeyRing")
	c.OK("POST", "keyRings?keyRingId=ring", "")
	c.Refused("POST", keys+"?cryptoKeyId=key", `{"purpose":"MAC"}`, 400, "algorithm")
	c.OK("POST", keys+"?cryptoKeyId=key", symmetric)
	c.Refused("PATCH", keys+"/key?updateMask=rotationPeriod", `{"rotationPeriod":"60s"}`, 400, "out of bounds")
	c.Refused("PATCH", keys+"/key?updateMask=purpose", `{"purpose":"MAC"}`, 400, "cannot be updated")
	c.OK("PATCH", keys+"/key?updateMask=labels", `{"labels":{"a":"b"}}`)
	c.OK("POST", keys+"/key/cryptoKeyVersions/1:destroy", "")
	assert.Equal(t, "DESTROY_SCHEDULED", c.Field(keys, "cryptoKeys.0.primary.state"))
	c.Advance(31 * 24 * time.Hour)
	c.Refused("POST", keys+"/key/cryptoKeyVersions/1:restore", "", 400, "DESTROYED")
}
