// Package kms imitates cloudkms.googleapis.com: key rings, keys, their versions and IAM policies.
// It holds no key material, and encrypts nothing.
package kms

import (
	"regexp"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	locations = "/cloudkms/v1/projects/{project}/locations"
	rings     = locations + "/{location}/keyRings"
	keys      = rings + "/{ring}/cryptoKeys"
)

var otherLocations = []string{"global", "asia", "asia1", "eur3", "eur4", "eur5", "europe", "nam3", "nam4", "us"}

var enums = core.Enums{
	"purpose":         {1: symmetric, 5: "ASYMMETRIC_SIGN", "ASYMMETRIC_DECRYPT", "RAW_ENCRYPT_DECRYPT", 9: "MAC"},
	"protectionLevel": {1: "SOFTWARE", "HSM", "EXTERNAL", "EXTERNAL_VPC"},
	"state":           {1: enabled, disabled, destroyed, scheduled},
	"algorithm": {
		1: symmetricAlgorithm, "RSA_SIGN_PSS_2048_SHA256", "RSA_SIGN_PSS_3072_SHA256", "RSA_SIGN_PSS_4096_SHA256",
		"RSA_SIGN_PKCS1_2048_SHA256", "RSA_SIGN_PKCS1_3072_SHA256", "RSA_SIGN_PKCS1_4096_SHA256",
		"RSA_DECRYPT_OAEP_2048_SHA256", "RSA_DECRYPT_OAEP_3072_SHA256", "RSA_DECRYPT_OAEP_4096_SHA256",
		12: "EC_SIGN_P256_SHA256", "EC_SIGN_P384_SHA384", 15: "RSA_SIGN_PSS_4096_SHA512", "RSA_SIGN_PKCS1_4096_SHA512",
		"RSA_DECRYPT_OAEP_4096_SHA512", "EXTERNAL_SYMMETRIC_ENCRYPTION", "AES_256_GCM", 32: "HMAC_SHA256",
	},
}

type api struct {
	*core.Server
	keys *rpc.Collection[key]
}

type ring struct {
	rpc.Header
	CreateTime string `json:"createTime"`
}

var validID = regexp.MustCompile(`^[-\w]{1,63}$`)

func New(server *core.Server, policies *iam.API) {
	s := &api{Server: server}
	s.Register(core.Service{Name: "cloudkms", Title: "Cloud Key Management Service (KMS) API", Enums: enums})
	rpc.ServeLocations(server, locations, otherLocations...)
	for _, collection := range []string{rings, keys} {
		policies.ServePolicies(collection + "/{name}")
		s.Route("DELETE "+collection+"/{name}", func(*core.Request) (any, error) {
			return nil, core.NotImitated("the delete of a key ring or key")
		})
	}
	allRings := &rpc.Collection[ring]{
		Pattern: rings, ID: validID, Missing: "KeyRing %s not found.", Taken: "KeyRing %s already exists.",
		Parent: rpc.RegionOr(otherLocations...),
		Complete: func(next, _ *ring) error {
			next.CreateTime = rpc.Time(s.Clock.Now())
			return nil
		},
	}
	s.keys = &rpc.Collection[key]{
		Pattern: keys, ID: validID, Missing: "CryptoKey %s not found.", Taken: "CryptoKey %s already exists.",
		Fixed: []string{"purpose", "destroyScheduledDuration", "versionTemplate.protectionLevel", "importOnly"},
		Parent: func(at string) error {
			_, err := allRings.At(at)
			return err
		},
		Complete: s.completeKey, Answer: s.writeKey,
	}
	allRings.Serve(server)
	s.keys.Serve(server)
	s.serveVersions()
}
