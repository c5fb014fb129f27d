package keys

import (
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// BoundKinds are the kinds on whose resources an iam-binding can be. Each is a key of it.
var BoundKinds = []string{"bucket", "secret", "artifact-repository", "pubsub-topic", "pubsub-subscription",
	"run-service", "run-job", "kms-keyring", "kms-key", "service-account", "subnet"}

// BoundResource returns the resource that a binding is on, or nil if that is its project.
func BoundResource(binding kind.Declared) kind.Declared {
	for _, key := range BoundKinds {
		if binding.Text(key) != "" {
			return kind.RefersTo(binding, key)
		}
	}
	return nil
}

// GrantsSecrets reports whether a binding's role is one of Google's that can read a secret's value.
func GrantsSecrets(binding kind.Declared) bool {
	return slices.Contains([]string{"roles/secretmanager.secretaccessor", "roles/secretmanager.admin"},
		strings.ToLower(binding.Text("role")))
}

// PolicyLock keeps the changes to one resource's IAM policy apart.
func PolicyLock(resource kind.Declared) string { return "the IAM policy of " + resource.Path() }

// Everyone are the members by which anybody at all has a role.
var Everyone = []string{"allUsers", "allAuthenticatedUsers"}

// IsDeclaredPublic reports whether the recipe gives a member such as allUsers one of the roles on the resource.
func IsDeclaredPublic(resource kind.Declared, member string, roles ...string) bool {
	return slices.ContainsFunc(resource.Stack().All("iam-binding"), func(binding kind.Declared) bool {
		return !binding.Absent() && (binding.Text("member") == member || binding.Text("member") == "allUsers") &&
			slices.Contains(roles, binding.Text("role")) && binding.Text(resource.Kind().Name) == resource.Path()
	})
}
