package lake

import (
	"context"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/blake3"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// Pins returns the project's dependencies by name. Each that is not exactly a revision at a URL says why.
func (p *Project) Pins(ctx context.Context) []object.Dependency {
	pins := make([]object.Dependency, len(p.Packages))
	var group sync.WaitGroup
	for i, pkg := range p.Packages {
		group.Go(func() {
			pins[i] = object.Dependency{Name: pkg.Name, URL: withoutPassword(pkg.URL), Revision: pkg.Revision, Unpinned: pkg.whyUnpinned(ctx), SubDir: pkg.SubDir}
		})
	}
	group.Wait()
	slices.SortFunc(pins, func(a, b object.Dependency) int { return strings.Compare(a.Name, b.Name) })
	return pins
}

// withoutPassword keeps an access token out of environments, which are published.
func withoutPassword(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil || !strings.HasPrefix(parsed.Scheme, "http") {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

// whyUnpinned has nothing against a package that is not fetched yet: none of it can be imported.
func (pkg Package) whyUnpinned(ctx context.Context) string {
	if pkg.Type == "path" && pkg.Revision == "" {
		return "it is a folder, not a revision of a repository"
	} else if !exists(pkg.Checkout) {
		return ""
	}
	switch state, err := inspect(ctx, pkg.Checkout); {
	case err != nil || !exists(pkg.Checkout+"/.git"):
		return "git cannot tell which revision its folder holds"
	case state.revision != pkg.Revision:
		return "its folder holds another revision than the manifest names"
	case state.dirty:
		return "its folder has changes that are not committed"
	}
	return ""
}

// Libraries returns the project's builds in Lake's order, with its own last.
// A dependency is trusted only along with all that it requires.
func (p *Project) Libraries(trusts func(name string) bool) []lean.Library {
	var libraries []lean.Library
	for _, pkg := range p.Packages {
		trusted := trusts(pkg.Name)
		if own, err := Open(pkg.Dir); trusted && err == nil {
			trusted = !slices.ContainsFunc(own.Packages, func(required Package) bool { return p.has(required.Name) && !trusts(required.Name) })
		}
		libraries = append(libraries, lean.Library{Name: pkg.Name, Dir: libraryDir(pkg.Dir), Trusted: trusted})
	}
	libraries = append(libraries, lean.Library{Name: p.Name, Dir: libraryDir(p.Dir), Own: true})
	var group sync.WaitGroup
	for i := range libraries {
		group.Go(func() { libraries[i].Revision = Stamp(Built(libraries[i].Dir)) })
	}
	group.Wait()
	return libraries
}

func (p *Project) has(name string) bool {
	return slices.ContainsFunc(p.Packages, func(pkg Package) bool { return pkg.Name == name })
}

// Stamp changes whenever one of these modules is built again.
func Stamp(modules []Module) string {
	hash := blake3.New()
	for _, m := range modules {
		_, _ = fmt.Fprintln(hash, m.Name, m.Stamp)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
