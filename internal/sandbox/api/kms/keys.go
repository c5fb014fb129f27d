package kms

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	symmetric          = "ENCRYPT_DECRYPT"
	symmetricAlgorithm = "GOOGLE_SYMMETRIC_ENCRYPTION"
)

type key struct {
	rpc.Header
	Purpose        string   `json:"purpose"`
	CreateTime     string   `json:"createTime"`
	RotationPeriod string   `json:"rotationPeriod,omitempty"`
	NextRotation   string   `json:"nextRotationTime,omitempty"`
	DestroyAfter   string   `json:"destroyScheduledDuration"`
	Template       template `json:"versionTemplate"`
	Primary        *version `json:"primary,omitempty"`
}

type template struct {
	Algorithm  string `json:"algorithm"`
	Protection string `json:"protectionLevel"`
}

func (k *key) Derive(store *core.Store) {
	if k.Primary != nil {
		k.Primary = cmp.Or(core.Find[version](store, k.Primary.Name), k.Primary)
	}
}

// algorithmMarks gives what the name of an algorithm holds that serves a purpose.
var algorithmMarks = map[string]string{
	symmetric: "_SYMMETRIC_", "ASYMMETRIC_SIGN": "_SIGN_", "ASYMMETRIC_DECRYPT": "_DECRYPT_",
	"RAW_ENCRYPT_DECRYPT": "AES_", "MAC": "HMAC_",
}

func (s *api) completeKey(next, current *key) error {
	if current == nil {
		next.CreateTime, next.Primary = rpc.Time(s.Clock.Now()), nil
	}
	next.DestroyAfter = cmp.Or(next.DestroyAfter, "2592000s")
	next.Template.Protection = cmp.Or(next.Template.Protection, "SOFTWARE")
	if next.Purpose == symmetric {
		next.Template.Algorithm = cmp.Or(next.Template.Algorithm, symmetricAlgorithm)
	}
	switch rotates := rpc.Duration(next.RotationPeriod) != 0; {
	case !enums.Has("purpose", next.Purpose):
		return rpc.InvalidArgument("CryptoKey.purpose is required.")
	case !strings.Contains(next.Template.Algorithm, algorithmMarks[next.Purpose]):
		return rpc.InvalidArgument("CryptoKey.version_template.algorithm must suit the purpose %s.", next.Purpose)
	case next.Purpose != symmetric && (rotates || next.NextRotation != ""):
		return rpc.InvalidArgument("Only a key with the purpose ENCRYPT_DECRYPT can be rotated automatically.")
	case rotates:
		if err := rpc.CheckDuration("rotation_period", next.RotationPeriod, rpc.Day, 876000*time.Hour); err != nil {
			return err
		}
	}
	return rpc.CheckDuration("destroy_scheduled_duration", next.DestroyAfter, rpc.Day, 120*rpc.Day)
}

func (s *api) writeKey(r *core.Request, k *key, commit func()) (any, error) {
	if r.Method == http.MethodPost && !strings.EqualFold(r.Query.Get("skipInitialVersionCreation"), "true") {
		if first := s.addVersion(k); k.Purpose == symmetric {
			k.Primary = first
		}
	}
	return rpc.AtOnce(r, k, commit)
}
