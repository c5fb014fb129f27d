package keys

import "salmon/nodes/gcp/internal/kind"

// ReservationAffinity says which of GCP's reservations a machine uses.
var ReservationAffinity = kind.Enum(map[string]string{
	"UNSPECIFIED": "any", "ANY_RESERVATION": "any", "NO_RESERVATION": kind.None, "SPECIFIC_RESERVATION": "specific",
}, "any", kind.None, "specific")

// ImplyAffinity is for the Normalize of a kind with the keys reservation and reservation-affinity.
func ImplyAffinity(d kind.Values) {
	if d.Has("reservation") && !d.Has("reservation-affinity") {
		d.Set("reservation-affinity", kind.One("specific"))
	}
}

func CheckReservation(d kind.Declared) []kind.Flaw {
	if affinity := d.Text("reservation-affinity"); affinity != "" && (affinity == "specific") != d.Has("reservation") {
		return []kind.Flaw{{Key: "reservation-affinity",
			Message: "reservation-affinity: specific and reservation go together: declare both, or neither"}}
	}
	return nil
}
