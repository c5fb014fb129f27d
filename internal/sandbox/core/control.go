package core

import (
	"bytes"
	"encoding/json"
	"net/http"
)

// control serves /sandbox/, through which other processes steer the sandbox.
func (s *Server) control(r *Request) (any, error) {
	switch line := r.Method + " " + r.URL.Path; line {
	case "GET /sandbox/requests":
		return s.Requests(), nil
	case "DELETE /sandbox/requests":
		s.ClearRequests()
	case "POST /sandbox/faults":
		if err := s.addFaultFrom(r.Body); err != nil {
			return nil, NewError(http.StatusBadRequest, "INVALID_ARGUMENT", "%v", err)
		}
	case "DELETE /sandbox/faults":
		s.ClearFaults()
	default:
		return nil, NewError(http.StatusNotFound, "NOT_FOUND", "The sandbox has no control %s.", line)
	}
	return struct{}{}, nil
}

func (s *Server) addFaultFrom(body []byte) error {
	var fault Fault
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&fault); err != nil {
		return err
	}
	return s.AddFault(fault)
}
