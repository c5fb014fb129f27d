package keys

import (
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// BoundKinds returns the kinds that an iam-binding can be on. Each is also a key of iam-binding.
func BoundKinds(all []*kind.Kind) (names []string) {
	for _, k := range all {
		if k.IAM != kind.NoPolicy {
			names = append(names, k.Name)
		}
	}
	return kind.Set(names...).Items
}

// BoundResource returns the resource that a binding is on, or nil if that is its project.
func BoundResource(binding kind.Declared) kind.Declared {
	for i := range binding.Kind().Fields {
		if f := &binding.Kind().Fields[i]; f.Relation == kind.PartOf && binding.Value(f.Key).Text() != "" {
			return kind.RefersTo(binding, f.Key)
		}
	}
	return nil
}

// GrantsSecrets reports whether a binding's role is one of Google's that can read a secret's value.
func GrantsSecrets(binding kind.Declared) bool {
	return slices.Contains([]string{"roles/secretmanager.secretaccessor", "roles/secretmanager.admin"},
		strings.ToLower(binding.Value("role").Text()))
}

// PolicyLock serialises the changes to one resource's IAM policy.
func PolicyLock(resource kind.Declared) string { return "the IAM policy of " + resource.Path() }

// Everyone are the members that make a grant public.
var Everyone = []string{"allUsers", "allAuthenticatedUsers"}

// IsDeclaredPublic reports whether the recipe gives a member such as allUsers one of the roles on the resource.
func IsDeclaredPublic(resource kind.Declared, member string, roles ...string) bool {
	return slices.ContainsFunc(resource.Stack().All("iam-binding"), func(binding kind.Declared) bool {
		return !binding.Options().Absent &&
			(binding.Value("member").Text() == member || binding.Value("member").Text() == "allUsers") &&
			slices.Contains(roles, binding.Value("role").Text()) &&
			binding.Value(resource.Kind().Name).Text() == resource.Path()
	})
}
