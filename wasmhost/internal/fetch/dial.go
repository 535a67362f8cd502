package fetch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"
)

// NewTransport returns a transport that uses no proxy and checks each address
// as it dials, so a name cannot change its answer after the check.
func NewTransport() *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, network, target string) (net.Conn, error) {
			host, _, err := net.SplitHostPort(target)
			if err != nil {
				return nil, err
			}
			dialer := net.Dialer{Timeout: maxTime, Control: control(host)}
			return dialer.DialContext(ctx, network, target)
		},
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    maxTime,
		MaxResponseHeaderBytes: maxHeaders,
		MaxIdleConns:           16,
		IdleConnTimeout:        30 * time.Second,
	}
}

// control runs between resolving host and connecting to each of its addresses.
func control(host string) func(network, address string, _ syscall.RawConn) error {
	return func(_, address string, _ syscall.RawConn) error {
		resolved, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return checkAddress(host, resolved.Addr())
	}
}

var errNotPublic = errors.New("which is not a public address; to reach it, grant it as localhost or by its IP address")

// checkAddress allows what the user saw in the origin: a literal address,
// loopback for localhost, and a public address for any other name.
func checkAddress(host string, resolved netip.Addr) error {
	resolved = resolved.Unmap().WithZone("")
	allowed := isPublic(resolved)
	if _, err := netip.ParseAddr(host); err == nil {
		allowed = true
	} else if strings.EqualFold(host, "localhost") {
		allowed = resolved.IsLoopback()
	}
	if !allowed {
		return fmt.Errorf("%s resolves to %s, %w", host, resolved, errNotPublic)
	}
	return nil
}

// reserved lists the ranges that netip calls global, yet lead to no public host.
var reserved = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
	"::/96", "64:ff9b:1::/48", "100::/64", "2001::/32", "2002::/16", "fec0::/10",
}

func isPublic(addr netip.Addr) bool {
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) }
	if in("64:ff9b::/96") { // NAT64 carries an IPv4 address in its last four bytes
		return isPublic(netip.AddrFrom4([4]byte(addr.AsSlice()[12:])))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !slices.ContainsFunc(reserved, in)
}
