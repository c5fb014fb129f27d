// Package kms has the hooks for the overlay of cloudkms.googleapis.com.
package kms

import (
	"path"
	"slices"
	"strings"
	"time"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/regular"
	"salmon/internal/sandbox/rpc"
)

const (
	symmetric = "ENCRYPT_DECRYPT"

	enabled   = "ENABLED"
	disabled  = "DISABLED"
	scheduled = "DESTROY_SCHEDULED"
)

type hooks struct {
	*core.Server
	keys, versions *regular.Collection
}

func AddHooks(server *core.Server, all regular.Collections) {
	const keys = "projects.locations.keyRings.cryptoKeys"
	s := hooks{server, all.Of("cloudkms", keys), all.Of("cloudkms", keys+".cryptoKeyVersions")}
	s.keys.Complete, s.keys.Written, s.versions.Complete = completeKey, s.addFirstVersion, s.completeVersion
	s.keys.Derive = func(key *regular.Resource) {
		if primary := s.versions.Find(key.Str("primary.name")); primary != nil {
			key.Set("primary", primary)
		}
	}
	s.keys.Handle("updatePrimaryVersion", s.setPrimary)
	s.versions.Handle("destroy", s.destroy)
	s.versions.Handle("restore", func(call *regular.Call) (any, error) {
		return call.Found, move(call.Found, disabled, scheduled)
	})
}

// algorithmsFor gives, for each purpose, a part of the name of every algorithm that suits it.
var algorithmsFor = map[string]string{
	symmetric: "_SYMMETRIC_", "ASYMMETRIC_SIGN": "_SIGN_", "ASYMMETRIC_DECRYPT": "_DECRYPT_",
	"RAW_ENCRYPT_DECRYPT": "AES_", "MAC": "HMAC_",
}

func completeKey(key, _ *regular.Resource) error {
	purpose := key.Str("purpose")
	if purpose == symmetric {
		key.Default("versionTemplate.algorithm", "GOOGLE_SYMMETRIC_ENCRYPTION")
	}
	switch rotates := rpc.Duration(key.Str("rotationPeriod")) != 0; {
	case !strings.Contains(key.Str("versionTemplate.algorithm"), algorithmsFor[purpose]):
		return rpc.InvalidArgument("CryptoKey.version_template.algorithm must suit the purpose %s.", purpose)
	case purpose != symmetric && (rotates || key.Has("nextRotationTime")):
		return rpc.InvalidArgument("Only a key with the purpose ENCRYPT_DECRYPT can be rotated automatically.")
	case rotates:
		return rpc.CheckDuration("rotation_period", key.Str("rotationPeriod"), rpc.Day, 876000*time.Hour)
	}
	return nil
}

func (s hooks) addFirstVersion(call *regular.Call, key *regular.Resource) {
	if call.Name != "create" || strings.EqualFold(call.Query.Get("skipInitialVersionCreation"), "true") {
		return
	}
	if first, err := s.versions.Add(key.Path() + "/cryptoKeyVersions"); err == nil && key.Str("purpose") == symmetric {
		key.Set("primary", first)
	}
}

func (s hooks) keyOf(version *regular.Resource) (*regular.Resource, error) {
	return s.keys.At(path.Dir(path.Dir(version.Path())))
}

func (s hooks) completeVersion(next, current *regular.Resource) error {
	if current != nil {
		if state := next.Str("state"); state != enabled && state != disabled {
			return rpc.InvalidArgument("A version's state can only be set to ENABLED or DISABLED.")
		}
		return requireState(current, enabled, disabled)
	}
	key, err := s.keyOf(next)
	if err == nil {
		next.Set("state", enabled)
		next.Copy("algorithm", key.Get("versionTemplate.algorithm"))
		next.Copy("protectionLevel", key.Get("versionTemplate.protectionLevel"))
	}
	return err
}

func (s hooks) setPrimary(call *regular.Call) (any, error) {
	version, err := s.versions.At(call.Path() + "/cryptoKeyVersions/" + call.Sent.Str("cryptoKeyVersionId"))
	if err != nil {
		return nil, err
	}
	if call.Found.Str("purpose") != symmetric || version.Str("state") != enabled {
		return nil, rpc.NotNow("Only an enabled version of a key with the purpose ENCRYPT_DECRYPT can be primary.")
	}
	call.Found.Set("primary", version)
	return call.Found, nil
}

func requireState(version *regular.Resource, states ...string) error {
	if state := version.Str("state"); !slices.Contains(states, state) {
		return rpc.NotNow("The request cannot be fulfilled. Resource %s has value %s in field state.",
			version.Name(), state)
	}
	return nil
}

func move(version *regular.Resource, to string, from ...string) error {
	err := requireState(version, from...)
	if err == nil {
		version.Set("state", to)
		version.Clear("destroyTime")
	}
	return err
}

func (s hooks) destroy(call *regular.Call) (any, error) {
	version := call.Found
	key, err := s.keyOf(version)
	if err != nil {
		return nil, err
	}
	if err := move(version, scheduled, enabled, disabled); err != nil {
		return nil, err
	}
	due := s.Clock.Now().Add(rpc.Duration(key.Str("destroyScheduledDuration")))
	version.Set("destroyTime", rpc.Time(due))
	s.Clock.At(due, func() {
		if version.Str("destroyTime") == rpc.Time(due) {
			version.Set("state", "DESTROYED")
		}
	})
	return version, nil
}
