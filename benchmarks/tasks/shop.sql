-- A made-up wholesaler of tea and coffee, which the tasks ask about.
CREATE TABLE customers (id INT PRIMARY KEY, name TEXT COLLATE NOCASE, city TEXT COLLATE NOCASE);
CREATE TABLE products (id INT PRIMARY KEY, name TEXT COLLATE NOCASE, price REAL, stock INT);
CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT, product_id INT, quantity INT, day TEXT);

INSERT INTO customers VALUES
    (1, 'Harbour Café', 'Shanghai'),
    (2, 'Station Kiosk', 'Berlin'),
    (3, 'Campus Canteen', 'Beijing'),
    (4, 'Corner Bakery', 'London'),
    (5, 'Garden Tea House', 'Beijing'),
    (6, 'Library Coffee Bar', 'Toronto');

INSERT INTO products VALUES
    (1, 'Green tea', 12.5, 140),
    (2, 'Oolong tea', 18.0, 60),
    (3, 'Coffee beans', 24.0, 85),
    (4, 'Teapot', 35.0, 12),
    (5, 'Coffee grinder', 89.0, 0),
    (6, 'Paper cups', 6.25, 400);

INSERT INTO orders VALUES
    (1, 1, 3, 10, '2026-01-08'),
    (2, 3, 1, 20, '2026-01-15'),
    (3, 2, 6, 40, '2026-01-27'),
    (4, 5, 2, 15, '2026-02-03'),
    (5, 5, 4, 6, '2026-02-03'),
    (6, 4, 3, 5, '2026-02-19'),
    (7, 1, 5, 2, '2026-03-02'),
    (8, 3, 6, 60, '2026-03-11'),
    (9, 2, 3, 8, '2026-03-24'),
    (10, 5, 1, 30, '2026-04-06'),
    (11, 1, 3, 12, '2026-04-17'),
    (12, 4, 2, 4, '2026-04-29');
