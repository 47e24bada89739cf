package cli

import (
	"cmp"
	"os"
	"os/exec"
	"os/user"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// findActor takes --actor, else MCL_ACTOR, else the git identity, else the login.
func findActor(flag, dir string) object.Actor {
	if given := cmp.Or(strings.TrimSpace(flag), os.Getenv("MCL_ACTOR")); given != "" {
		return object.ParseActor(given)
	}
	var actor object.Actor
	settings, _ := exec.Command("git", "-C", dir, "config", "--get-regexp", `^user\.(name|email)$`).Output()
	for line := range strings.Lines(string(settings)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "user.name":
			actor.Name = value
		case "user.email":
			actor.Email = value
		}
	}
	if actor.Name = cmp.Or(actor.Name, actor.Email); actor.Name == "" {
		if login, err := user.Current(); err == nil {
			actor.Name = login.Username
		}
	}
	actor.Name = cmp.Or(actor.Name, os.Getenv("USER"), "unknown")
	return actor
}
