package mcp

import (
	"context"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mathclaim/mcl/object"
)

// codeBadAddress means that the server cannot listen at that address.
const codeBadAddress = "bad_address"

// Endpoint is the path that HTTP clients use.
const Endpoint = "/mcp"

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Listen opens a port, or an address with a port, on this machine alone.
func Listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return nil, object.Invalidf("%s is not a loopback address", host).WithRemedy("serve on 127.0.0.1, and reach it from elsewhere with `ssh -L`")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, object.Errorf(object.BadInput, codeBadAddress, "%w", err).WithRemedy("give a free port, or 0 for any")
	}
	return listener, nil
}

// ServeWeb serves the clients that show the token, until the server's life ends.
func (s *Server) ServeWeb(listener net.Listener, token string) error {
	transport := server.NewStreamableHTTPServer(s.core, server.WithMaxRequestBodyBytes(MaxMessage), server.WithSessionIdleTTL(24*time.Hour))
	routes := http.NewServeMux()
	routes.HandleFunc(Endpoint, func(w http.ResponseWriter, r *http.Request) {
		origin, err := url.Parse(r.Header.Get("Origin"))
		scheme, shown, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch {
		case err != nil || origin.String() != "" && !isLoopback(origin.Hostname()):
			http.Error(w, "a page from another origin cannot use this server", http.StatusForbidden)
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(shown), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the header Authorization: Bearer TOKEN", http.StatusUnauthorized)
		default:
			response := &quietResponse{ResponseWriter: w}
			transport.ServeHTTP(response, r)
			response.sendStatus()
		}
	})
	web := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(s.life, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
