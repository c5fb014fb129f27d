package compute

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
)

type tags struct {
	Items       []string `json:"items,omitempty"`
	Fingerprint string   `json:"fingerprint,omitempty"`
}

type metadata struct {
	Kind        string     `json:"kind"`
	Fingerprint string     `json:"fingerprint"`
	Items       []keyValue `json:"items,omitempty"`
}

type instanceAccount struct {
	Email  string   `json:"email"`
	Scopes []string `json:"scopes,omitempty"`
}

func (t tags) check() error {
	if len(t.Items) > 64 {
		return invalid("resource.tags.items", "", "An instance can have at most 64 tags.")
	}
	for i, tag := range t.Items {
		if err := checkName(fmt.Sprintf("resource.tags.items[%d]", i), tag); err != nil {
			return err
		}
	}
	return nil
}

func setTags(r *core.Request, vm *instance) (change, error) {
	var sent tags
	if err := r.Decode(&sent); err != nil {
		return change{}, err
	}
	if sent.Fingerprint != vm.Tags.Fingerprint {
		return change{}, staleFingerprint("Supplied fingerprint does not match current tags fingerprint.")
	}
	return change{begin: func() { vm.Tags.Items = slices.Compact(slices.Sorted(slices.Values(sent.Items))) }},
		sent.check()
}

var validMetadataKey = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)

func (m metadata) check() error {
	const largestValue, largestTotal = 256 << 10, 512 << 10
	tooLarge := func(field string, limit, size int) error {
		return core.ReasonError(http.StatusRequestEntityTooLarge, "fieldSizeTooLarge",
			"Value for field '%s' is too large: maximum size %d character(s); actual size %d.", field, limit, size)
	}
	total, seen := 0, map[string]bool{}
	for i, item := range m.Items {
		field := fmt.Sprintf("resource.metadata.items[%d]", i)
		switch {
		case !validMetadataKey.MatchString(item.Key):
			return invalid(field+".key", item.Key, "Must be a match of regex '[a-zA-Z0-9-_]{1,128}'")
		case seen[item.Key]:
			return invalid("resource.metadata", "", "Metadata has duplicate keys: %s", item.Key)
		case len(item.Value) > largestValue:
			return tooLarge(field+".value", largestValue, len(item.Value))
		}
		seen[item.Key] = true
		total += len(item.Key) + len(item.Value)
	}
	if total > largestTotal {
		return tooLarge("resource.metadata", largestTotal, total)
	}
	return nil
}

func setMetadata(r *core.Request, vm *instance) (change, error) {
	var sent metadata
	if err := r.Decode(&sent); err != nil {
		return change{}, err
	}
	if sent.Fingerprint != vm.Metadata.Fingerprint {
		return change{}, staleFingerprint("Supplied fingerprint does not match current metadata fingerprint.")
	}
	return change{begin: func() { vm.Metadata.Items = sent.Items }}, sent.check()
}

func setDeletionProtection(r *core.Request, vm *instance) (change, error) {
	return change{begin: func() {
		vm.DeletionProtection = !strings.EqualFold(r.Query.Get("deletionProtection"),
			"false")
	}}, nil
}

func (vm *instance) checkStopped(what string) error {
	if !vm.isStopped() {
		return badRequest("The instance '%s' must be stopped before its %s can be changed.", vm.Path(), what)
	}
	return nil
}

func (s *API) setMachineType(r *core.Request, vm *instance) (change, error) {
	var sent instance
	if err := core.FirstError(r.Decode(&sent), vm.checkStopped("machine type")); err != nil {
		return change{}, err
	}
	next := *vm
	checks := []error{next.useMachineType(sent.MachineType), next.checkHardware()}
	for _, attached := range vm.Disks {
		if d := core.Find[Disk](s.Store, core.Relative(attached.Source)); d != nil {
			checks = append(checks, next.checkDisk(d, attached.Boot))
		}
	}
	return change{finish: func() {
		vm.MachineType, vm.GuestAccelerators = next.MachineType, next.GuestAccelerators
	}}, core.FirstError(checks...)
}

func setMinCPUPlatform(r *core.Request, vm *instance) (change, error) {
	var sent instance
	err := core.FirstError(r.Decode(&sent), vm.checkStopped("minimum CPU platform"))
	if strings.EqualFold(sent.MinCPUPlatform, "automatic") {
		sent.MinCPUPlatform = ""
	}
	next := *vm
	next.MinCPUPlatform = sent.MinCPUPlatform
	return change{finish: func() { vm.MinCPUPlatform = sent.MinCPUPlatform }},
		core.FirstError(err, next.checkHardware())
}

// updateInstance changes the description, which has no verb of its own.
func updateInstance(r *core.Request, vm *instance) (change, error) {
	var sent instance
	if err := r.Decode(&sent); err != nil {
		return change{}, err
	}
	if sent.Fingerprint != vm.Fingerprint {
		return change{}, staleFingerprint("Invalid fingerprint.")
	}
	rest := sent
	if rest.Description = vm.Description; fingerprint(rest) != fingerprint(vm) {
		return change{}, core.NotImitated("an update of more than an instance's description")
	}
	return change{finish: func() { vm.Description = sent.Description }}, nil
}

func updateShieldedConfig(r *core.Request, vm *instance) (change, error) {
	next, err := core.Patched(core.OrDefault(vm.ShieldedInstanceConfig, shieldedConfig{}), r.Body)
	return change{finish: func() { vm.ShieldedInstanceConfig = next }},
		core.FirstError(err, vm.checkStopped("Shielded VM options"))
}

func (s *API) setServiceAccount(r *core.Request, vm *instance) (change, error) {
	var sent instanceAccount
	if err := core.FirstError(r.Decode(&sent), vm.checkStopped("service account")); err != nil {
		return change{}, err
	}
	var accounts []instanceAccount
	if sent.Email != "" || len(sent.Scopes) > 0 {
		accounts = append(accounts, sent)
	}
	return change{finish: func() { vm.ServiceAccounts = accounts }}, s.completeAccounts(vm, accounts)
}

// completeAccounts checks the accounts for an instance, and spells out "default".
func (s *API) completeAccounts(vm *instance, accounts []instanceAccount) error {
	if len(accounts) == 0 {
		return nil
	}
	const field = "resource.serviceAccounts[0]"
	account := &accounts[0]
	if account.Email == "default" {
		account.Email = iam.DefaultAccount(s.Project(vm.Project()))
	}
	if len(accounts) > 1 || !strings.Contains(account.Email, "@") {
		return invalid(field+".email", account.Email,
			"An instance runs as one service account, named by its email address.")
	}
	for _, scope := range account.Scopes {
		if !strings.HasPrefix(scope, "https://") {
			return invalid(field+".scopes", scope, "One or more of the service account scopes are invalid.")
		}
	}
	if !s.iam.AccountIsKnown(vm.Project(), account.Email) {
		return &OperationFailure{http.StatusBadRequest, "EXTERNAL_RESOURCE_NOT_FOUND",
			"The resource '" + account.Email + "' of type 'serviceAccount' was not found."}
	}
	return nil
}
