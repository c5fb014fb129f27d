package storage

import (
	"errors"
	"slices"
	"strconv"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// A bucketPolicy is an IAM policy as Cloud Storage sends it.
type bucketPolicy struct {
	Kind       string `json:"kind"`
	ResourceID string `json:"resourceId"`
	rpc.Policy
}

// firstBindings give a new bucket to the holders of its project's basic roles.
func firstBindings(p *core.Project, b *bucket) []rpc.Binding {
	owners, readers := []string{"projectEditor:" + p.ID, "projectOwner:" + p.ID}, []string{"projectViewer:" + p.ID}
	bindings := []rpc.Binding{
		{Role: "roles/storage.legacyBucketOwner", Members: owners},
		{Role: "roles/storage.legacyBucketReader", Members: readers},
	}
	if b.IAMConfiguration.Uniform.Enabled {
		bindings = append(bindings,
			rpc.Binding{Role: "roles/storage.legacyObjectOwner", Members: owners},
			rpc.Binding{Role: "roles/storage.legacyObjectReader", Members: readers})
	}
	return bindings
}

func (s api) getPolicy(r *core.Request, b *bucket) (any, error) {
	version, _ := strconv.Atoi(r.Query.Get("optionsRequestedPolicyVersion")) // With none it is 0.
	return bucketPolicy{"storage#policy", b.path(), s.iam.PolicyOf(b.path()).InVersion(version)}, nil
}

func (s api) setPolicy(r *core.Request, b *bucket) (any, error) {
	var sent rpc.Policy
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	if s.iam.PolicyOf(b.path()).CheckEtag(sent.Etag) != nil {
		return nil, conditionNotMet("At least one of the pre-conditions you specified did not hold.")
	}
	isConditional := func(binding rpc.Binding) bool { return binding.Condition != nil }
	switch access := b.IAMConfiguration; {
	case !access.Uniform.Enabled && slices.ContainsFunc(sent.Bindings, isConditional):
		return nil, conditionNotMet("To set IAM conditions in this bucket, enable uniform bucket-level access.")
	case access.PublicAccessPrevention == "enforced" &&
		(sent.HasMember("allUsers") || sent.HasMember("allAuthenticatedUsers")):
		return nil, conditionNotMet("The member bindings allUsers and allAuthenticatedUsers are not allowed " +
			"since public access prevention is enforced.")
	}
	stored, err := s.iam.SetPolicy(b.path(), sent)
	if refusal, ok := errors.AsType[*core.Error](err); ok {
		return nil, invalid("%s", refusal.Message)
	} else if err != nil {
		return nil, err
	}
	return bucketPolicy{"storage#policy", b.path(), *stored}, nil
}
