package compute

import (
	"slices"
	"strings"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

func (instance) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	decision := kind.Do(deleteCall(o)).Unless(isDeletionProtected(o))
	if purpose == kind.ForReplace {
		return decision.Unless(onlyWordsDiffer(o), bootDiskIsInTheWay(o), needsGrantedCapacity(o))
	}
	return decision
}

// deleteCall keeps the disks that are set to go with the instance and are not its own.
func deleteCall(o kind.Observed) kind.Call {
	return kind.Disruptive(o.Call("delete", kind.OptionalFlag("--keep-disks", disksToKeep(o))...))
}

// dataDisksOf names the disks, other than the boot disk, that the delete takes along.
func dataDisksOf(o kind.Observed) string {
	var going []string
	for _, disk := range o.Get("disks").Array() {
		if source := disk.Get("source").Str; source != "" && disk.Get("autoDelete").Bool() && !disk.Get("boot").Bool() {
			going = append(going, kind.BaseName(source))
		}
	}
	if keep := disksToKeep(o); len(going) == 0 || keep == "data" || keep == "all" {
		return ""
	}
	return "the data on " + kind.SomeOf(going)
}

// disksToKeep is the value of --keep-disks: boot, data, all or nothing.
func disksToKeep(o kind.Observed) string {
	madeDisks := slices.ContainsFunc(o.ExtraArgs(), func(flag string) bool {
		return strings.HasPrefix(flag, "--create-disk")
	})
	var keep []string
	for _, disk := range o.Get("disks").Array() {
		path := gcloud.ResourcePath(disk.Get("source").Str)
		switch boot := disk.Get("boot").Bool(); {
		case path == "" || !disk.Get("autoDelete").Bool():
		case boot && hasALifeOfItsOwn(o, path):
			keep = append(keep, "boot")
		case !boot && (!madeDisks || hasALifeOfItsOwn(o, path)):
			keep = append(keep, "data")
		}
	}
	return strings.Replace(kind.Set(keep...).Text(), "boot,data", "all", 1)
}

func isDeletionProtected(o kind.Observed) kind.Objection {
	if o.Live("deletion-protection").Text() != "true" {
		return kind.Objection{}
	}
	how := "declare deletion-protection: false and run up first"
	if o.Leftover() {
		how = "to lift that, run " + o.Call("update", "--no-deletion-protection").String()
	}
	return kind.Objection{Reason: "deletion-protected", Message: "it is under deletion protection: " + how}
}

// bootDiskIsInTheWay objects to a replacement whose new boot disk could not have its name.
func bootDiskIsInTheWay(o kind.Observed) kind.Objection {
	disk := bootDiskOf(o)
	if kind.BaseName(disk) == o.Name() && !isRegional(disk) &&
		(!o.Get("disks.#(boot==true).autoDelete").Bool() || hasALifeOfItsOwn(o, disk)) {
		return kind.Objection{Reason: "in-use", Message: "its boot disk outlives it, " +
			"under the name that the new one needs: take it down, and delete that disk yourself"}
	}
	return kind.Objection{}
}

// hasALifeOfItsOwn reports whether a disk that would go with an instance is declared, kept, or another stack's.
func hasALifeOfItsOwn(o kind.Observed, path string) bool {
	if o.Stack().Declares(path) || slices.Contains(o.Value("disks").Items, path) {
		return true
	}
	disk := o.Stack().Of("disk", path)
	if disk == nil {
		return false
	}
	claim := o.Of(disk).Claim()
	return claim.Kept || claim.Owner != "" && claim.Owner != o.OwnClaim().Owner
}
