package recipes

import (
	"slices"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/gcp"
)

func (f *filler) projectNumber() (nodes.Value, error) {
	project, err := f.settingValue("project")
	meta := gcp.ProjectNumber(project.String()).Meta()
	return nodes.OutputOf(meta.ID, meta.Outputs[0]), err
}

// projectNumberFor returns the node that reads the project's number, if any spec takes that.
func projectNumberFor(project string, built []engine.Node) []engine.Node {
	reader := gcp.ProjectNumber(project)
	id, wanted := reader.Meta().ID, false
	for _, node := range built {
		if node == nil {
			continue
		}
		meta := node.Meta()
		wanted = wanted || slices.ContainsFunc(meta.Inputs, func(input engine.Output) bool { return input.Node == id })
		if meta.ID == engine.ID("project/"+project) {
			reader = gcp.ProjectNumber(project, meta.ID)
		}
	}
	if !wanted {
		return nil
	}
	return []engine.Node{reader}
}
