package api

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// The operations that give an operator an overview of a city.
var (
	ListRestaurants = declare(Operation[None, Shops]{
		Route: Route{
			Name:        "listRestaurants",
			Method:      get,
			Path:        "/cities/{id}/restaurants",
			Roles:       operators,
			City:        CityInID,
			Parameters:  partyListParameters,
			Section:     citiesSection,
			Summary:     "List all of a city's restaurants",
			Description: "Any replica may answer, so the list can be slightly out of date. An unknown parameter is an error.",
		},
		ExampleReply: Shops{Restaurants: []Shop{{Listing: exampleListing, Location: exampleCounter, LiveChildren: 6}}},
	})

	ListCouriers = declare(Operation[None, Fleet]{
		Route: Route{
			Name:        "listCouriers",
			Method:      get,
			Path:        "/cities/{id}/couriers",
			Roles:       operators,
			City:        CityInID,
			Parameters:  partyListParameters,
			Section:     citiesSection,
			Summary:     "List all of a city's couriers",
			Description: "Any replica may answer, so the list can be slightly out of date. An unknown parameter is an error.",
		},
		ExampleReply: Fleet{Couriers: []Courier{exampleCourier}},
	})

	GetMap = declare(Operation[None, CityMap]{
		Route: Route{
			Name:   "getMap",
			Method: get,
			Path:   "/cities/{id}/map",
			Roles:  operators,
			City:   CityInID,
			Parameters: []Parameter{
				query("lat", Latitude, "The latitude of the map's centre.").required(exampleDoor.Lat),
				query("lng", Longitude, "The longitude of the map's centre.").required(exampleDoor.Lng),
			},
			Section: citiesSection,
			Summary: "Read where couriers and orders are",
			Description: "The reply has the 1,000 online couriers who are nearest to the point, and counts the orders of the " +
				"last hour by area. In a busy city it counts only about the newest 500 orders.",
		},
		ExampleReply: CityMap{
			Couriers: []Sighting{{
				ID:       exampleCourierID,
				Name:     exampleCourierName,
				Status:   "DELIVERING",
				Location: exampleOnTheWay,
			}},
			Demand: []Demand{exampleDemand},
			Since:  minute(-60),
		},
	})
)

// Shops is a page of a city's restaurants, in order of id.
type Shops struct {
	Restaurants []Shop  `json:"restaurants"`
	NextCursor  *string `json:"nextCursor"`
}

// Shop is a restaurant as an operator sees it in the console.
type Shop struct {
	Listing
	catalog.Location
	// The number of children on the restaurant's tablet.
	LiveChildren int `json:"liveChildren"`
}

// Fleet is a page of a city's couriers, in order of id.
type Fleet struct {
	Couriers   []Courier `json:"couriers"`
	NextCursor *string   `json:"nextCursor"`
}

// CityMap is where a city's couriers are, and where its recent orders went.
type CityMap struct {
	// The couriers who are online, nearest first.
	Couriers []Sighting `json:"couriers"`
	Demand   []Demand   `json:"demand"`
	// The time from which the demand is counted.
	Since logtime.Time `json:"since"`
}

// Sighting is a courier's last reported position.
type Sighting struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status" enum:"CourierStatus"`
	catalog.Location
}

// Demand is the number of orders whose addresses lie in one H3 cell.
type Demand struct {
	Cell    string             `json:"cell"`
	Orders  int                `json:"orders"`
	Corners []catalog.Location `json:"corners"`
}

var partyListParameters = []Parameter{
	query("q", Text, "Only those whose id or name contains this text, whatever the case or accents.").mayBeEmpty(),
	query("retired", Boolean, "Lists those who have been retired, in place of the others."),
	cursor,
	limit(100, 1000),
}

var exampleDemand = Demand{
	Cell:   "8860145b49fffff",
	Orders: 7,
	Corners: []catalog.Location{
		{Lat: 12.9685, Lng: 77.5987},
		{Lat: 12.9735, Lng: 77.5987},
		{Lat: 12.976, Lng: 77.5946},
		{Lat: 12.9735, Lng: 77.5903},
		{Lat: 12.9685, Lng: 77.5902},
		{Lat: 12.966, Lng: 77.5944},
	},
}
