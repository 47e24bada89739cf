package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
)

const module = "github.com/mathclaim/mcl"

// comments reads the doc comments of this module's types and fields. A nil one finds none.
type comments struct {
	root      string
	byPackage map[string]map[string]string
	err       error
}

// of returns the comment on a type's field or, for "", on the type.
func (c *comments) of(t reflect.Type, field string) string {
	dir, ours := strings.CutPrefix(t.PkgPath(), module+"/")
	if c == nil || !ours {
		return ""
	}
	if c.byPackage[dir] == nil {
		c.byPackage[dir] = c.read(dir)
	}
	return c.byPackage[dir][t.Name()+"."+field]
}

func (c *comments) read(dir string) map[string]string {
	found := map[string]string{}
	paths, _ := filepath.Glob(filepath.Join(c.root, dir, "*.go"))
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			c.err = err
			continue
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.TYPE {
				for _, spec := range group.Specs {
					noteType(found, spec.(*ast.TypeSpec), group.Doc)
				}
			}
		}
	}
	return found
}

func noteType(found map[string]string, spec *ast.TypeSpec, groupDoc *ast.CommentGroup) {
	found[spec.Name.Name+"."] = prose(cmp.Or(spec.Doc, groupDoc))
	if structure, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range structure.Fields.List {
			for _, name := range field.Names {
				found[spec.Name.Name+"."+name.Name] = prose(cmp.Or(field.Doc, field.Comment))
			}
		}
	}
}

var docLink = regexp.MustCompile(`\[([\w.]*[A-Z][\w.]*)\]`)

func prose(comment *ast.CommentGroup) string {
	return docLink.ReplaceAllString(strings.Join(strings.Fields(comment.Text()), " "), "$1")
}
