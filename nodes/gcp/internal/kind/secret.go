package kind

import (
	"encoding/base64"
	"errors"
	"strings"

	"salmon/nodes"
)

// SecretText is a secret that keeps its white space. Its errors quote nothing.
var SecretText = Type{Name: "text", Form: nodes.FormText, Secret: true,
	Parse: func(_ Declared, v nodes.Value) (Value, error) {
		if v.Shape != nodes.Scalar || v.String() == "" {
			return Value{}, errors.New("it must be one value, and not empty: put it in quotes, or leave the key out")
		}
		return One(v.String()), CheckUTF8(v.String())
	}}

// FromBase64 reads bytes as gcloud prints them, in either alphabet.
func FromBase64(encoded string) (Value, error) {
	data, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(encoded))
	if err != nil {
		return Value{}, errors.New("it is not base64")
	}
	return One(string(data)), nil
}
