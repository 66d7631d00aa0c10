package fsmtest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const decisionsFile = "testdata/stored_text.txt"

// sourcePackage is what the test needs to know of one package of raftfsm.
type sourcePackage struct {
	types   map[string]ast.Expr
	methods map[string]bool // as Type.method
}

func readPackages(t *testing.T) map[string]sourcePackage {
	paths, err := filepath.Glob("../*/*.go")
	must(t, err)
	packages := map[string]sourcePackage{}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		must(t, err)
		if _, known := packages[file.Name.Name]; !known {
			packages[file.Name.Name] = sourcePackage{types: map[string]ast.Expr{}, methods: map[string]bool{}}
		}
		packages[file.Name.Name].read(file)
	}
	return packages
}

func (p sourcePackage) read(file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		if spec, ok := node.(*ast.TypeSpec); ok {
			p.types[spec.Name.Name] = spec.Type
		}
		function, isFunction := node.(*ast.FuncDecl)
		if isFunction && function.Recv != nil {
			for part := range ast.Preorder(function.Recv.List[0].Type) {
				if name, ok := part.(*ast.Ident); ok {
					p.methods[name.Name+"."+function.Name.Name] = true
				}
			}
		}
		return !isFunction
	})
}

// holdsText tells whether a type is made of strings or bytes. A struct is not, since its fields are looked at by themselves.
func holdsText(packages map[string]sourcePackage, inPackage string, of ast.Expr) bool {
	switch of := of.(type) {
	case *ast.Ident:
		return of.Name == "string" || of.Name == "byte" || of.Name == "any" || holdsText(packages, inPackage, packages[inPackage].types[of.Name])
	case *ast.SelectorExpr:
		other := of.X.(*ast.Ident).Name
		_, isOurs := packages[other]
		return !isOurs || holdsText(packages, other, of.Sel)
	case *ast.StarExpr:
		return holdsText(packages, inPackage, of.X)
	case *ast.ArrayType:
		return holdsText(packages, inPackage, of.Elt)
	case *ast.MapType:
		return holdsText(packages, inPackage, of.Key) || holdsText(packages, inPackage, of.Value)
	default:
		return false
	}
}

// storedText names every field of text in a type that has a codec. Commands are left out: they
// are only ever in the log, which an erasure drops whole.
func storedText(t *testing.T) map[string]bool {
	packages := readPackages(t)
	found := map[string]bool{}
	for packageName, p := range packages {
		for typeName, definition := range p.types {
			if !p.methods[typeName+".MarshalMsg"] || p.methods[typeName+".apply"] {
				continue
			}
			name := packageName + "." + typeName
			found[name] = holdsText(packages, packageName, definition)
			for _, field := range fieldsOf(definition) {
				for _, fieldName := range field.Names {
					found[name+"."+fieldName.Name] = holdsText(packages, packageName, field.Type)
				}
			}
		}
	}
	maps.DeleteFunc(found, func(_ string, isText bool) bool { return !isText })
	return found
}

func fieldsOf(definition ast.Expr) []*ast.Field {
	if structure, ok := definition.(*ast.StructType); ok {
		return structure.Fields.List
	}
	return nil
}

func TestEveryStoredTextHasADecisionOnErasure(t *testing.T) {
	decisions, err := os.ReadFile(decisionsFile)
	must(t, err)
	undecided := storedText(t)
	for line := range strings.Lines(string(decisions)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		for name := range strings.FieldsSeq(line) {
			if !undecided[name] {
				t.Errorf("%s has %s twice, or that is no longer stored text", decisionsFile, name)
			}
			delete(undecided, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(undecided)) {
		t.Errorf("%s is stored text. If it can be about a customer, erase and export it. Either way, list it in %s", name, decisionsFile)
	}
}
