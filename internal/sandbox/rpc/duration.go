package rpc

import (
	"strings"
	"time"
)

// Day is the unit of most of the APIs' limits.
const Day = 24 * time.Hour

// Duration reads a duration such as "3.5s". What is not one is 0.
func Duration(text string) time.Duration {
	parsed, _ := time.ParseDuration(text)
	return parsed
}

// CheckDuration refuses a duration that is malformed or out of bounds. One that was not sent is fine.
func CheckDuration(field, text string, least, most time.Duration) error {
	parsed, err := time.ParseDuration(text)
	switch {
	case text == "":
		return nil
	case err != nil || strings.Trim(text, "-.0123456789") != "s":
		return InvalidArgument("Invalid value at '%s': a duration must be a number of seconds and end with 's'.", field)
	case parsed < least || parsed > most:
		return InvalidArgument("The value for %s is out of bounds. You passed %s in the request, "+
			"but the value must be between %v and %v.", field, text, least, most)
	}
	return nil
}
