version: '3.1'
nlu:
  - intent: book_table
    examples: |
      - book a table for [two](guests) on [Friday](day)
      - can we get a table [tonight](day)
      - I'd like to reserve for [six](guests) people
      - table for [4](guests) at the [Harbour](branch) please
      - do you have room for [eight](guests) of us on [Sunday](day)
      - reserve a spot at [Old Town](branch) for [tomorrow](day)
      - I want to make a reservation
      - we are [three](guests), is anything free on [Saturday](day)
      - please hold a table at the [station]{"entity": "branch", "value": "Central"} one
      - dinner for [five](guests) next [Tuesday](day)
      - put me down for [2](guests) at [Central](branch)
      - any tables left [today](day)
  - intent: cancel_booking
    examples: |
      - cancel my table for [Friday](day)
      - we can't make it [tonight](day)
      - please drop my reservation at the [Harbour](branch)
      - I need to call off our dinner
      - scrap the booking for [six](guests) on [Monday](day)
      - we won't be coming [tomorrow](day) after all
      - remove my booking at [Old Town](branch)
      - how do I cancel
      - give up our table for [four](guests)
      - something came up, cancel [Saturday](day)
      - I no longer need the table at [Central](branch)
      - take us off the list for [Thursday](day)
  - intent: opening_hours
    examples: |
      - when do you open on [Sunday](day)
      - what time does the [Harbour](branch) close
      - are you open [today](day)
      - how late is the kitchen open
      - opening hours for [Old Town](branch)
      - is [Central](branch) closed on [Monday](day)
      - until when do you serve [tonight](day)
      - what are your hours
      - do you open for lunch on [Wednesday](day)
      - when does the [waterfront]{"entity": "branch", "value": "Harbour"} place open
      - what time are last orders [tomorrow](day)
      - are you shut on holidays
  - intent: order_food
    examples: |
      - I'd like a [mushroom risotto](dish) to take away
      - can you deliver a [margherita](dish)
      - one [lentil soup](dish) and a [green salad](dish) please
      - order the [fish pie](dish) for pickup at the [Harbour](branch)
      - I want to order some food
      - send over a [lasagne](dish) [tonight](day)
      - could I get the [lamb stew](dish) to go
      - add a [lemon tart](dish) to my order
      - I'll collect a [veggie burger](dish) from [Old Town](branch)
      - get me some [garlic bread](dish)
      - a [chicken curry](dish) for delivery [tomorrow](day)
      - start a takeaway order
