package main

import (
	"reflect"
	"strings"

	"github.com/invopop/jsonschema"
)

// readComments reads the comments of every type that a request or reply can contain.
func readComments() (map[string]string, error) {
	const thisPackage = "tiffin/router/openapi/generate"
	var reflector jsonschema.Reflector
	for _, directory := range []string{"../../../httpd/api", "../../../raftfsm"} {
		if err := reflector.AddGoComments(thisPackage, directory, jsonschema.WithFullComment()); err != nil {
			return nil, err
		}
	}
	return reflector.CommentMap, nil
}

// comment returns the description of a type, or of one of its fields. That is the first paragraph of its comment,
// without the opening "Name is" of a Go doc comment.
func (g *generator) comment(t reflect.Type, field string) string {
	name := nameOf(t)
	key := t.PkgPath() + "." + name
	if field != "" {
		name = field
		key += "." + field
	}
	paragraph, _, _ := strings.Cut(g.comments[key], "\n\n")
	text := strings.ReplaceAll(paragraph, "\n", " ")
	if rest, found := strings.CutPrefix(text, name+" is "); found {
		return capitalised(rest)
	}
	return text
}
