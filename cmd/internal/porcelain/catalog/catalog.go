// Package catalog registers every family of actions.
package catalog

// Each family registers its actions when it is imported.
import (
	_ "github.com/mathclaim/mcl/cmd/internal/acceptance"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/checks"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/claims"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/diff"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/doctor"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/exports"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/fsck"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/govern"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/imports"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/maintenance"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/pedagogy"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/plumbing"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/pulls"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/queries"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/releases"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/remotes"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/research"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/reviews"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/stores"
)
