package gcp

import (
	"strings"

	"salmon/engine"
)

var disk = kind{
	name: "disk", doc: "A persistent disk in one zone. It outlives the instances that it is attached to.",
	example: "- kind: disk\n  name: data\n  size: 50GB\n  type: pd-balanced\n  lifecycle: keep\n",
	roles:   []string{"roles/compute.storageAdmin"},
	api:     computeAPI, command: "compute disks", collection: "disks", scope: zonal,
	mark: inLabels, merges: []string{"create", "delete"}, loses: "all data on it",
	fields: append([]field{
		{key: "size", path: "sizeGb", value: gigabytes, change: live, whyNot: onlyGrows,
			mend: func(s *situation, c change) []engine.Step {
				return []engine.Step{resizeDisk(s.place, s.name, c.declared)}
			},
			doc: "Its size. It can only grow. With none, and no image or snapshot, gcloud makes it 100 GB or more."},
		{key: "type", path: "type", value: catalogName("disk type", "pd-balanced"), change: fixed, doc: "Its type."},
		labelsField,
		{key: "source-snapshot", value: imageName, change: atCreate, doc: "The snapshot that it starts from."},
	}, imageFields...),
	alsoReads: []string{"status", "users"},
	validate: func(n *node) []flaw {
		return append(n.exclusive("image", "image-family", "source-snapshot"), checkImageProject(n)...)
	},
	state: func(s *situation) state {
		if status := s.live.Get("status").Str; status == "FAILED" || status == "UNAVAILABLE" {
			return state{verdict: engine.Refused, reason: "in-error", message: "it is " + status + ": look at it, and delete it or restore it from a snapshot"}
		}
		return s.stateBy("status", []string{"READY"}, []string{"CREATING", "RESTORING", "DELETING"})
	},
	whyNotDelete:  usedByOthers,
	whyNotReplace: usedAtAll,
	madeByOthers:  madeWithAnInstance,
	preflight:     diskCannotBeMade,
}

var imageFields = []field{
	{key: "image", value: imageName, change: atCreate, doc: "The image that the disk starts from."},
	{key: "image-family", value: imageName, change: atCreate, doc: "The family whose newest image the disk starts from."},
	{key: "image-project", value: projectID, change: atCreate, doc: "The project of that image or family, such as debian-cloud."},
}

func checkImageProject(n *node) []flaw {
	if n.has("image-project") && !n.has("image") && !n.has("image-family") {
		return []flaw{{"image-project", "image-project only says where an image is: add image or image-family"}}
	}
	return nil
}

func resizeDisk(p place, name string, size value) engine.Step {
	return newStep("compute disks resize", name, append([]string{"--size=" + size.text() + "GB"}, p.flags()...)...)
}

func hasGKELabel(s *situation) bool {
	for key := range s.liveValue("labels").pairs {
		if strings.HasPrefix(key, "goog-gke-") || strings.HasPrefix(key, "goog-k8s-") {
			return true
		}
	}
	return false
}

// madeWithAnInstance knows GKE's disks, and boot disks, which are part of their instance.
func madeWithAnInstance(s *situation) string {
	if hasGKELabel(s) {
		return "GKE"
	}
	for _, user := range s.linksIn("users") {
		if instance := s.stack.nodeOf("instance", user); instance != nil && s.readClaim().owner == "" && bootDiskOf(s.of(instance)) == s.path {
			return "an instance, as its boot disk"
		}
	}
	return ""
}
