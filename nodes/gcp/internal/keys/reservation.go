package keys

import "salmon/nodes/gcp/internal/kind"

// ImplyAffinity sets reservation-affinity to specific if the node has only reservation.
func ImplyAffinity(d kind.Values) {
	if d.Has("reservation") && !d.Has("reservation-affinity") {
		d.Set("reservation-affinity", kind.One("specific"))
	}
}

func CheckReservation(d kind.Declared) []kind.FieldError {
	if affinity := d.Value("reservation-affinity").Text(); affinity != "" &&
		(affinity == "specific") != d.Has("reservation") {
		return kind.Invalid("reservation-affinity",
			"reservation-affinity: specific and reservation go together: declare both, or neither")
	}
	return nil
}
