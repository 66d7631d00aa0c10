package api

import (
	"fmt"
	"slices"

	"tiffin/raftfsm/order"
)

// Parameter describes a value in a request's path or query, or a header of a request or reply.
type Parameter struct {
	Name        string
	In          ParameterIn
	Type        ValueType
	Description string
	Required    bool
	Example     any

	// Values lists the only values that a Text may have. Enum does the same by naming a set, as the struct tag does.
	Values []string
	Enum   string
	// MayBeEmpty is set if a report takes an empty value for no value. A cursor always may be empty.
	MayBeEmpty bool
	// RestOfPath is set for the last parameter of a path if it may be empty or contain slashes.
	RestOfPath bool

	// These are set for the query parameter limit.
	usualPage, largestPage int
}

// ParameterIn is where a parameter stands, in OpenAPI's words.
type ParameterIn string

// The places.
const (
	InPath   ParameterIn = "path"
	InQuery  ParameterIn = "query"
	InHeader ParameterIn = "header"
)

// ValueType is the type of a parameter's value.
type ValueType uint8

// The types of value.
const (
	Text ValueType = iota
	Boolean
	Integer
	PositiveInteger
	Date
	DateTime
	Latitude
	Longitude
)

// PageSizes returns the default and the largest value of the query parameter limit, which the route must declare.
func (r *Route) PageSizes() (usual, largest int) {
	for i := range r.Parameters {
		if p := &r.Parameters[i]; p.largestPage > 0 {
			return p.usualPage, p.largestPage
		}
	}
	panic("api: " + r.Name + " declares no limit")
}

// QueryParameters returns the query parameters of an operation that is not a stream.
func (r *Route) QueryParameters() []Parameter {
	var all []Parameter
	if r.City == CityInQuery {
		all = append(all, CityParameter)
	}
	for i := range r.Parameters {
		if r.Parameters[i].In == InQuery {
			all = append(all, r.Parameters[i])
		}
	}
	return all
}

// IsReport tells whether a node refuses a query that does not match the declaration. It does so for a read that needs a
// token and is about the accounts, or has a filter, or is a list that only staff may see. Other operations ignore
// what they do not know, since apps add parameters to get past caches.
func (r *Route) IsReport() bool {
	if r.Method != get || r.Roles == nil || r.Stream || r.ByRouter {
		return false
	}
	onlyStaff := !slices.ContainsFunc(r.Roles, func(role order.Role) bool { return !slices.Contains(staff, role) })
	for i := range r.Parameters {
		p := &r.Parameters[i]
		isForPaging := p.Name == cursor.Name || p.largestPage > 0
		if p.In == InQuery && p.Name != stale.Name && (onlyStaff || !isForPaging) {
			return true
		}
	}
	return r.Section == accountsSection
}

func inPath(name string, valueType ValueType, description string, example any) Parameter {
	return Parameter{Name: name, In: InPath, Type: valueType, Description: description, Required: true, Example: example}
}

func query(name string, valueType ValueType, description string) Parameter {
	return Parameter{Name: name, In: InQuery, Type: valueType, Description: description}
}

func header(name, description string) Parameter {
	return Parameter{Name: name, In: InHeader, Description: description}
}

func limit(usual, largest int) Parameter {
	description := fmt.Sprintf("The size of the page: %d by default. More than %d counts as %[2]d.", usual, largest)
	p := query("limit", PositiveInteger, description)
	p.usualPage, p.largestPage = usual, largest
	return p
}

// required returns the parameter marked as required. The example is nil for a header of a reply.
func (p Parameter) required(example any) Parameter {
	p.Required = true
	p.Example = example
	return p
}

func (p Parameter) oneOf(values ...string) Parameter {
	p.Values = values
	return p
}

func (p Parameter) ofEnum(name string) Parameter {
	p.Enum = name
	return p
}

func (p Parameter) mayBeEmpty() Parameter {
	p.MayBeEmpty = true
	return p
}

func (p Parameter) restOfPath() Parameter {
	p.RestOfPath = true
	return p
}

// The parameters that many operations share.
var (
	cursor = query("cursor", Text, "The `nextCursor` of the previous page.")
	stale  = query("stale", Boolean, "Lets any replica answer, even while the city has no leader. The reply may then be out of date.")

	// An operation that declares ifNoneMatch may answer 304.
	ifNoneMatch = header("If-None-Match", "The `ETag` of a copy that the caller already has.")
)

// CityParameter is the query parameter of the operations that have CityInQuery.
var CityParameter = Parameter{
	Name:        "city",
	In:          InQuery,
	Description: "The city's id. It is required if the router serves more than one city.",
	Example:     exampleCityID,
}

// ETagHeader is the header with which a reply identifies its content.
var ETagHeader = header("ETag", "Send it as `If-None-Match` to ask whether the reply has changed.").required(nil)
